"""The interfaces for other programs: HTTP, the OpenAI chat protocol and MCP. The command line shares their JSON."""
