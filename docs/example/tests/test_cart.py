from shop.cart import shipping, subtotal


def test_subtotal():
    assert subtotal([2, 3]) == 5


def test_shipping():
    assert shipping(1, "NZ", express=False, member=True) == 0
    assert shipping(1, "NZ", express=False, member=False) == 5
