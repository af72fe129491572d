"""Hands a file to a browser or a program."""

from urllib.parse import quote

from fastapi import Response


def download(name: str, data: bytes, media_type: str = "application/octet-stream") -> Response:
    """Has the file saved and never shown, since a supplier's file must not run as a page of ours."""
    escaped = quote(name, safe="", errors="replace")
    saved_as = f'filename="{name}"' if escaped == name else f"filename*=UTF-8''{escaped}"
    headers = {
        "Content-Disposition": f"attachment; {saved_as}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
        "Referrer-Policy": "no-referrer",
    }
    return Response(data, headers=headers, media_type=media_type)
