"""One module a file format. Each reader takes a `Request` and returns its recordings."""
