"""Reading a page that is open in the browser."""


def shown(page):
    return page.locator(".case button").evaluate_all("all => all.map(b => b.value)")


def text(page, selector):
    return " ".join(page.inner_text(selector).split())


def follow(page, link):
    """Click a link to some cases, and wait until the table has them."""
    page.evaluate("void (window.followed = new Promise(done => onhashchange = () => done()))")
    link.click()
    page.evaluate("window.followed")
