"""A page's editable grid is a canvas, so its cells are found by position."""

from playwright.sync_api import expect


def paste(page, text, within=""):
    """Into the first cell of the first grid under the selector `within`."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    grid = page.locator(f"{within} [data-testid=stDataFrame]").first
    expect(grid.locator("canvas").first).to_be_visible()
    page.wait_for_selector("[data-test-script-state=notRunning]")
    grid.click(position={"x": 90, "y": 52})
    expect(grid.locator("td[aria-selected=true]")).to_have_count(1)
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+V")
