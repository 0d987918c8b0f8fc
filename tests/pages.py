"""Reading the page as a browser has it."""

_CAUGHT = """(id) => new Promise((resolve) => {
  HTMLAnchorElement.prototype.click = () => {};
  URL.createObjectURL = (blob) => void blob.text().then(resolve);
  document.getElementById(id).click();
})"""


def readout(page, column=2):
    return page.locator(f"#readout tbody td:nth-child({column})").all_text_contents()


def downloaded(page, button):
    """What the button would save. Playwright cannot follow a download in the stock Firefox."""
    return page.evaluate(_CAUGHT, button)
