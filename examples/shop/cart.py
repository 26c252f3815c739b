"""What an order costs."""

FREE_SHIPPING_FROM = 50


def subtotal(items):
    return sum(item["price"] * item["count"] for item in items)


def average_price(prices):
    return sum(prices) / len(prices)


def shipping(amount):
    return 0 if amount >= FREE_SHIPPING_FROM else 5


def discount(price):
    return price * 0.9


def postage(weight):
    return weight * 2 + 1
