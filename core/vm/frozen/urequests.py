"""The old name of `requests`."""


def __getattr__(name: str) -> object:
    import requests

    return getattr(requests, name)
