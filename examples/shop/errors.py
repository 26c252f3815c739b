class ShopError(Exception):
    """What the shop raises when it is asked for something impossible."""
