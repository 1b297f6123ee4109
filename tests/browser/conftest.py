import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=300_000)  # a fine-tune on a slow CPU takes minutes


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def tabs(browser):
    """Opens tabs on a small laptop's screen. None may throw, or ask another host for anything."""
    context, faults = browser.new_context(viewport=dict(width=1280, height=680)), []
    context.on("weberror", lambda x: faults.append(x.error))
    context.on("request", lambda x: x.url.startswith("http://127.0.0.1:") or faults.append(x.url))
    context.on("console", lambda x: "Security Policy" in x.text and faults.append(x.text))

    def open_tab(ask, path="/"):
        (page := context.new_page()).goto(f"http://127.0.0.1:{ask.port}{path}")
        return page

    yield open_tab
    context.close()
    assert not faults


@pytest.fixture
def shoot():
    """Saves a picture of a state, if CISNET_SCREENSHOTS names a folder."""

    def save(page, name):
        if folder := os.environ.get("CISNET_SCREENSHOTS"):
            page.wait_for_timeout(700)
            page.screenshot(path=Path(folder, f"{name}.png"))

    return save
