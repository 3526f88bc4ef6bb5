"""Drives Debian's Firefox through Marionette, and its WebKit through WebDriver. The two clients have alike methods."""

import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from marionette_driver.marionette import Marionette
from selenium import webdriver
from support.servers import free_port
from support.services import need, program


@contextmanager
def other_browser(name):
    with ExitStack() as stack:
        yield _firefox(stack) if name == "firefox" else stack.enter_context(_webkit(stack))


def _firefox(stack):
    binary, folder = program("firefox-esr"), stack.enter_context(TemporaryDirectory())
    driver = Marionette(port=free_port(), bin=binary, app="fxdesktop", headless=True, workspace=folder, gecko_log="-")
    stack.callback(driver.cleanup)
    driver.start_session()
    driver.get = driver.navigate
    return driver


def _webkit(stack):
    """WebKitGTK has no headless mode, so it gets a virtual display."""
    driver, options = program("WebKitWebDriver"), webdriver.WebKitGTKOptions()
    options.binary_location = str(need(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"), None), "WebKitGTK"))
    options.add_argument("--automation")
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"]
    screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(screen.terminate)
    environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(driver, env=environment))
