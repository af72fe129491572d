"""The command that serves MCP."""

import typer

from supplier_bot.cli.common import runtime

app = typer.Typer()


@app.command()
def mcp() -> None:
    """Serve read-only policy tools to an MCP client, over standard input and output."""
    from supplier_bot.cli.mcp_server import build_server
    from supplier_bot.monitoring.logs import start_logging

    start_logging()
    with runtime() as run:
        build_server(run).run()
