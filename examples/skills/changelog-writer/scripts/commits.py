"""Print the subject of each commit since the last tag."""

import subprocess

tag = subprocess.run(["git", "describe", "--tags", "--abbrev=0"], capture_output=True, text=True).stdout.strip()
subprocess.run(["git", "log", "--format=%s", f"{tag}..HEAD" if tag else "HEAD"], check=True)
