print("running", __name__)
raise ValueError("failed on import")
