"""The MCP proxy, and Tamis as an MCP server."""
