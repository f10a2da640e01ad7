"""The environment variables that carry QGIS's network settings over to the engine and its installer."""

from __future__ import annotations

import os
import ssl
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import getproxies

from qgis.core import QgsApplication, QgsAuthMethodConfig, QgsSettings

from geoai_qgis.plugin.install.location import engine_folder
from geoai_qgis.protocol.drafts import draft_of

#: OpenSSL, httpx and uv read the first; requests, pip and the conda tools each have their own.
_BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "CONDA_SSL_VERIFY", "MAMBA_SSL_VERIFY")


def engine_environment() -> dict[str, str]:
    """Variables to add to a child process's own. A proxy's password may be among them, so never log them."""
    return {**_proxy_variables(), **_certificate_variables()}


def _proxy_variables() -> dict[str, str]:
    settings = QgsSettings()
    if not settings.value("proxy/proxyEnabled", False, type=bool):
        return {}
    kind, host = settings.value("proxy/proxyType", "", type=str), settings.value("proxy/proxyHost", "", type=str)
    if kind == "DefaultProxy" or not host:
        proxy = getproxies().get("https", "")  # the system's
    else:
        port = settings.value("proxy/proxyPort", "", type=str)
        scheme = "socks5" if kind == "Socks5Proxy" else "http"
        proxy = f"{scheme}://{_proxy_login(settings)}{host.split('://')[-1]}" + (f":{port}" if port else "")
    if not proxy:
        return {}
    inherited = [os.environ.get(name, "") for name in ("NO_PROXY", "no_proxy")]
    direct = ",".join(filter(None, dict.fromkeys(["localhost", "127.0.0.1", *_excluded_hosts(settings), *inherited])))
    variables = {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": direct}
    if os.name != "nt":  # there, names ignore case
        variables.update({name.lower(): value for name, value in variables.items()})
    return variables


def _excluded_hosts(settings: QgsSettings) -> Iterator[str]:
    stored = settings.value("proxy/noProxyUrls") or []
    for url in [stored] if isinstance(stored, str) else stored:  # Qt reads a list of one back as plain text
        with suppress(ValueError):
            yield urlsplit(url if "//" in url else "//" + url).hostname or ""


def _proxy_login(settings: QgsSettings) -> str:
    user, password = (settings.value(f"proxy/{name}", "", type=str) for name in ("proxyUser", "proxyPassword"))
    auth_id = settings.value("proxy/authcfg", "", type=str)
    if auth_id:
        entry = QgsAuthMethodConfig()
        QgsApplication.authManager().loadAuthenticationConfig(auth_id, entry, True)
        user, password = entry.config("username"), entry.config("password")
    return f"{quote(user, safe='')}:{quote(password, safe='')}@" if user else ""


def _certificate_variables() -> dict[str, str]:
    """One bundle of the authorities that QGIS trusts: the system's, and those imported in its options."""
    trusted = bytes(QgsApplication.authManager().trustedCaCertsPemText())
    if not trusted:
        return {}
    inherited = ssl.get_default_verify_paths().cafile  # SSL_CERT_FILE, where that is set
    bundle = engine_folder() / "certificates.pem"
    try:
        text = trusted + b"\n" + (Path(inherited).read_bytes() if inherited else b"")
        if not bundle.exists() or bundle.read_bytes() != text:
            with draft_of(bundle) as draft:
                draft.write_bytes(text)
    except OSError:
        return {}  # the defaults serve everyone who has no private authority
    return dict.fromkeys(_BUNDLE_VARIABLES, str(bundle))
