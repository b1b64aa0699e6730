"""The HTTP server: a JSON API, UDPipe's REST API, and a page. It needs the extra `[server]`."""
