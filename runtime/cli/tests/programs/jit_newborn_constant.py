# In the turn that is recorded, a global that the trace folds can be an object that it has just made.
class Box:
    pass


def publish(when):
    global published
    for turn in range(400):
        if turn == when:
            box = Box()
            box.content = 0
            published = box
            published.content = 5
            box.content = 7
            result = published.content
    return result


print(publish(301))
