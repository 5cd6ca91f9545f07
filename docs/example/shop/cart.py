"""Prices for a small shop."""


def subtotal(prices: list[int]) -> int:
    total = 0
    for price in prices:
        total += price
    return total


def shipping(weight: int, country: str, express: bool, member: bool) -> int:
    if member and not express:
        return 0
    if country != "NZ":
        return 40 if express else 25
    if weight > 20 or express:
        return 15
    return 9 if weight > 5 else 5


def refund(amount: int, days: int, opened: bool) -> int:
    if days > 30:
        return 0
    if opened and amount > 100:
        return amount // 2
    return amount
