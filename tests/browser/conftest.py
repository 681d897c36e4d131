import json

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import OFFLINE
from tests.support.servers import program
from tests.support.storefront import two_sites

expect.set_options(timeout=30_000)
BLOCK_THIRD_PARTY_COOKIES = {"profile": {"cookie_controls_mode": 1}}
# Chromium draws its own toolbar as web pages, which nobody sees here and which double its cost.
UNSEEN = (
    "InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI"
)
# A second --disable-features replaces Playwright's, so this repeats those of its that matter here.
PLAYWRIGHTS = (
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,PaintHolding,Translate,"
    "ThirdPartyStoragePartitioning,AvoidCorsURLLoaderRestartOnRedirect,OptimizationHints,"
    "NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch"
)
LIGHT = [
    f"--disable-features={UNSEEN},{PLAYWRIGHTS},SpareRendererForSitePerProcess",
    "--disable-gpu",
    "--disable-gpu-rasterization",
]


@pytest.fixture
def page(tmp_path_factory):
    """Not shared between tests: Django refuses queries while Playwright's event loop runs."""
    chromium = program("chromium", "chromium-browser", "google-chrome")
    profile, errors = tmp_path_factory.mktemp("profile"), []
    (profile / "Default").mkdir()
    (profile / "Default/Preferences").write_text(json.dumps(BLOCK_THIRD_PARTY_COOKIES))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            profile, executable_path=chromium, args=[*OFFLINE, *LIGHT]
        )
        page = browser.pages[0]
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        yield page
        browser.close()
    assert not [error for error in errors if "frame-ancestors" not in str(error)]


@pytest.fixture(scope="package")
def sites(migrated_folder):
    with two_sites(migrated_folder()) as running_sites:
        yield running_sites
