"""`tamis mcp proxy` and `tamis mcp serve`."""

from typing import Annotated

import typer

from tamis._cli.common import ConfigOption, WorkspaceOption, new_app, warn
from tamis._config.load import load_config
from tamis._errors import InputError, TamisError

app = new_app()


@app.callback(no_args_is_help=True)
def mcp() -> None:
    """Guard an MCP server, or offer Tamis as one.

    \b
    Examples:
      tamis mcp proxy -- uvx mcp-server-fetch
      tamis mcp serve
    """


@app.command(context_settings={"allow_interspersed_args": False})
def proxy(
    command: Annotated[
        list[str] | None, typer.Argument(metavar="-- COMMAND...", help="The command that starts a stdio server.")
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="A Streamable HTTP server, in place of a command.")
    ] = None,
    header: Annotated[
        list[str] | None,
        typer.Option(metavar="'NAME: VALUE'", help="A header for --url; may be repeated. ${VARIABLE} is filled in."),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The server's name in notices and history. Default: inferred."),
    ] = None,
    workspace: WorkspaceOption = None,
    config: ConfigOption = None,
) -> None:
    """Stand between an MCP client and a server, and clean all that the server says.

    Put it in the client's settings where the server's own command was.

    \b
    Examples:
      tamis mcp proxy -- uvx mcp-server-fetch
      tamis mcp proxy --url https://example.com/mcp --header 'Authorization: Bearer ${TOKEN}'
    """
    from tamis.integrations._mcp.proxy import guard_command, guard_url

    if bool(command) == bool(url):
        raise InputError("give either the server's command after `--`, or --url; see `tamis mcp proxy --help`")
    if header and not url:
        raise InputError("--header goes with --url; a stdio server takes its secrets from the environment")
    loaded = load_config(workspace, config)
    warn(loaded.warnings)
    raise typer.Exit(guard_url(loaded, url, header or [], name) if url else guard_command(loaded, command or [], name))


@app.command()
def serve(workspace: WorkspaceOption = None, config: ConfigOption = None) -> None:
    """Offer `sanitize` and `scan` as MCP tools, on standard input and output.

    Their file arguments stay inside the workspace.

    \b
    Example:
      tamis mcp serve --workspace ~/project
    """
    loaded = load_config(workspace, config)
    warn(loaded.warnings)
    try:
        from tamis.integrations._mcp.serve import serve as run
    except ModuleNotFoundError:
        raise TamisError("the MCP server needs an extra: pip install 'tamis[mcp]'") from None
    run(loaded)
