print("loading", __name__)
raise ValueError("withered")
