__all__ = ["spade", "_shed"]
spade, rake, _shed = "spade", "rake", "shed"
print("loading", __name__)
