print("not reached")
if True
    pass
