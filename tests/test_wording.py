import pytest

from reportgen.wording import decimal, exact, percent, series


@pytest.mark.parametrize(
    ("share", "text"),
    [(0.875, "87.5%"), (0.8, "80%"), (0.99996, "99.996%"), (3e-6, "0.0003%"), (1, "100%"), (None, "n/a")],
)
def test_rounding_never_fakes_none_or_all(share, text):
    assert percent(share) == text


def test_other_forms():
    assert (decimal(0.99991), exact(1e-12), exact(3.0)) == ("0.9999", "1e-12", "3")
    assert (series(["a"]), series(list("abc")), series(list("abcd"), most=2)) == ("a", "a, b and c", "a, b and 2 more")
