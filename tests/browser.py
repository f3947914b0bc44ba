"""Headless Chromium, kept off the network."""

import os
import re
import subprocess

FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
)


def open_in_chromium(folder, html):
    """Load a page that may frame the folder's files, and return the title that it ends with."""
    (folder / "probe.html").write_text(html)
    command = ["chromium", *(f"--{flag}" for flag in FLAGS.split()), f"--user-data-dir={folder / 'profile'}"]
    command += ["--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files", "--dump-dom"]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    dom = subprocess.run(
        [*command, (folder / "probe.html").as_uri()], capture_output=True, text=True, timeout=120
    ).stdout
    return re.search("<title>(.*?)</title>", dom)[1]
