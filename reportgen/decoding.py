"""Bytes as text, in the encodings that editors and spreadsheets save."""


def decode(data: bytes) -> str:
    if data.isascii():  # nothing to decide, so spare the import
        return data.decode()
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
