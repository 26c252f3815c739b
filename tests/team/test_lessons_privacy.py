import pytest

from tacit_ls.privacy.mask import Mask
from tacit_ls.privacy.personal import strip


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Mail jo.bloggs+x@mail.acme.co.uk.", "Mail [email]."),
        ("Call (415) 555-2671, 415.555.2671 or 020 7946 0958", "Call [phone], [phone] or [phone]"),
        ("at 192.168.1.20:8080 or 2001:db8::8a2e:7334.", "at [address]:8080 or [address]."),
        (r"C:\Users\Jo Bloggs\shop and file:///Users/jo/shop", r"~\shop and file://~/shop"),
        ("4111 1111 1111 1111, DE89 3704 0044 0532 0130 00", "[card], [account]"),
        ("078-05-1120 on 00:1A:2B:3C:4D:5E", "[number] on [address]"),
    ],
)
def test_personal_data_is_stripped(text, wanted):
    assert strip(text, Mask()) == wanted == strip(wanted, Mask())


@pytest.mark.parametrize(
    "code",
    [
        "items[1::2], abc::def, std::fs, a @ b.T, @app.route",
        'bind("127.0.0.1"), bind("0.0.0.0"), "opencv==4.8.0.76", "react@18.2.0"',
        '"2026-01-05 10:30:00", x+1000000000, 1_000_000, 1700000000000',
        '"git@github.com:acme/shop.git", "https://acme.com/home/news", "/users/42"',
    ],
)
def test_code_that_only_looks_personal_stays(code):
    assert strip(code, Mask()) == code
