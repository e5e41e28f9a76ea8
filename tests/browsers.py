"""Drives Chromium and Firefox, and checks what every page must get right."""

import shutil
from contextlib import contextmanager

from conftest import ROOT
from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 390, "height": 700}
DESKTOP = {"width": 1280, "height": 720}
SCREENS = {"phone": PHONE, "desktop": DESKTOP}
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Firefox shows the dark colours and Chromium the light ones, so that axe sees both.
DARK = {"layout.css.prefers-color-scheme.content-override": 0}
# Or it would ask for /favicon.ico by itself, and log that a report's policy forbids it.
NO_ICONS = {"browser.chrome.site_icons": False}
expect.set_options(timeout=30_000)


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"the browser tests need {' or '.join(names)} on PATH"
    return path


@contextmanager
def launch(name):
    with sync_playwright() as playwright:
        if name == "chromium":
            yield playwright.chromium.launch(executable_path=program("chromium", "chromium-browser"), args=QUIET)
        else:
            # This channel speaks WebDriver BiDi, so it needs no Firefox of Playwright's own.
            path = program("firefox-esr", "firefox")
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=DARK | NO_ICONS
            )


@contextmanager
def tab(browser, url, screen, within):
    """A page that must raise no error, open no dialog and load nothing from outside the URL `within`."""
    page = browser.new_page(viewport=screen)
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    # Chromium logs each refusal, which the page itself must deal with.
    page.on("console", lambda line: line.text.startswith("Failed to load resource") or faults.append(line.text))
    page.on("request", lambda request: request.url.startswith(within) or faults.append(request.url))
    try:
        page.goto(url)
        yield page
    finally:
        page.close()
    assert not faults, "\n".join(faults)


def tab_to(page, control):
    """Presses Tab until the keyboard is on `control`."""
    expect(control).to_be_visible()
    for _ in range(150):
        if control.evaluate("control => control === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {control}")


def check_page(page):
    """axe finds nothing serious, all text can be read, and every picture is explained."""
    for script in ("node_modules/axe-core/axe.min.js", "tests/page_faults.js"):
        page.evaluate(f"() => {{ {(ROOT / script).read_text(encoding='utf-8')} \n}}")
    faults = page.evaluate("pageFaults()")
    assert not faults, "\n".join(faults)
