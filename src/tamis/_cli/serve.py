"""tamis serve"""

import os
from typing import Annotated

import typer

from tamis._cli.common import ConfigOption, WorkspaceOption, new_app, warn
from tamis._config.load import load_config
from tamis._errors import TamisError

app = new_app()


@app.command()
def serve(
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Default: 127.0.0.1. Beyond loopback, set TAMIS_SERVER_TOKEN.")
    ] = None,
    port: Annotated[int | None, typer.Option(metavar="N", min=0, max=65535, help="Default: 8765.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", min=1, help="Processes. Default: 1.")] = None,
    database: Annotated[
        str | None, typer.Option(metavar="URL", help="postgresql://... for several replicas. Default: a SQLite file.")
    ] = None,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """Run the HTTP service. /openapi.json describes it.

    \b
    Examples:
      tamis serve
      TAMIS_SERVER_TOKEN=... tamis serve --host 0.0.0.0 --workers 4 --database postgresql://db.internal/tamis
    """
    # By way of the environment, so that worker processes see them too.
    flags = {"SERVER_HOST": host, "SERVER_PORT": port, "SERVER_WORKERS": workers, "SERVER_DATABASE": database}
    for name, value in {**flags, "WORKSPACE": workspace, "CONFIG": config}.items():
        if value is not None:
            os.environ[f"TAMIS_{name}"] = str(value)
    loaded = load_config()
    warn(loaded.warnings)
    try:
        from tamis.integrations._service.launch import launch
    except ModuleNotFoundError:
        raise TamisError("the service needs an extra: pip install 'tamis[server]'") from None
    launch(loaded)
