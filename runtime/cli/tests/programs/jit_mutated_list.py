# A list grows, shrinks and is emptied while a hot loop iterates over it.
def growing():
    items = [1]
    for item in items:
        if len(items) < 2000:
            items.append(item * 3 % 1009)
    return len(items), sum(items), item


def shrinking():
    items, total = list(range(3000)), 0
    for item in items:
        total += item + items.pop()
    return len(items), total, item


def edited(edit):
    items, total = list(range(1500)), 0
    for index, item in enumerate(items):
        if index == 1200:
            edit(items)
        total += item
    return index, total


def resized_dict():
    table = {n: n for n in range(1500)}
    try:
        for key in table:
            if key == 1300:
                table[-1] = 0
    except RuntimeError as error:
        return key, str(error)


print(growing(), shrinking())
print(edited(list.clear), edited(list.reverse))
print(edited(lambda items: items.insert(0, 7)), edited(lambda items: items.extend([0.5] * 500)))
print(resized_dict())
