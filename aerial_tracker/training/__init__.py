"""Teach the network, from boxed stills and tracking sequences."""
