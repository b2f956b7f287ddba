print("running", __name__)
VERSION = 3
