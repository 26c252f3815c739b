from playwright.async_api import expect


async def test_one_key_goes_to_each_place_and_makes_the_change(launch, model, write):
    write("a.py", "old(1)\nold(2)\nx = 3\nold(4)\n")
    write("b.py", "y = old(5)\n")
    window = await launch()
    # What is typed before the server runs is only part of the file.
    await expect(window.status).to_contain_text("scripted")
    await window.open("a.py")
    count = window.page.locator(".statusbar-item", has_text="more (Shift+Alt+N)")

    for key in ("Home", "ArrowDown"):
        await window.press(key)
        await window.press("Home")
        await window.page.keyboard.insert_text("very_")
    await expect(count).to_have_text("2 more (Shift+Alt+N)")
    await expect(window.page.locator(".squiggly-hint")).to_have_count(1)

    await window.press("Shift+Alt+n")
    await expect(window.page.locator(".statusbar-item", has_text="Ln 4, Col 1")).to_be_visible()
    await window.press("Shift+Alt+n")
    await window.sees_text("y = old(5)\n")
    await window.press("Shift+Alt+n")
    await window.sees_text("y = very_old(5)\n")
    await expect(count).to_be_hidden()
    await window.open("a.py")
    await window.sees_text("very_old(1)\nvery_old(2)\nx = 3\nvery_old(4)\n")
    assert model.requests == []


async def test_a_comments_lens_leads_to_a_review(launch, model, write):
    write("a.py", "# tacit: two\na = 1\n")
    model.will_write("a = 2")
    window = await launch()
    await window.open("a.py")

    await window.page.locator(".codelens-decoration a", has_text="Tacit: two").click()
    await window.sees_change("a = 2")
    await window.press("Alt+y")

    await window.sees_text("a = 2\n")
