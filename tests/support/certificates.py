"""A self-signed certificate for 127.0.0.1."""

import shutil
import subprocess

import pytest


def self_signed(folder, name):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN={name}".split()
    files = ["-out", certificate, "-keyout", key, "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *request, *files], check=True, capture_output=True)
    return certificate, key
