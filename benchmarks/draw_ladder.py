"""Draws the vision ladder into datasets/vision/. Every answer is worked out from what is drawn.

pip install pillow    # and the DejaVu fonts
python benchmarks/draw_ladder.py
"""

import json
import random
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

FOLDER = Path(__file__).parents[1] / "datasets" / "vision"
SIDE = 512
COLOURS = {"red": "#d82020", "blue": "#2040d8", "green": "#20a030", "yellow": "#f0d010"}
SHAPES = {"circle": 90, "triangle": 3, "square": 4, "hexagon": 6}
GOODS = ["Bread", "Milk", "Apples", "Coffee", "Rice", "Soap", "Cheese", "Eggs"]
DEPOTS = ["Bergen", "Cork", "Delft", "Graz", "Lyon", "Porto", "Tartu", "Turin"]
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May"]

draw = random.Random(0)


def shapes(*placed):
    """Each is a shape, a colour, and its centre and radius."""
    image = Image.new("RGB", (SIDE, SIDE), "white")
    for shape, colour, *circle in placed:
        ImageDraw.Draw(image).regular_polygon(tuple(circle), SHAPES[shape], fill=COLOURS[colour])
    return image


def page(lines, size, paper="white", ink="black"):
    image = Image.new("RGB", (SIDE, SIDE), paper)
    font, pen = ImageFont.truetype("DejaVuSansMono.ttf", size), ImageDraw.Draw(image)
    text, spacing = "\n".join(lines), size // 3
    _, _, width, height = pen.textbbox((0, 0), text, font, spacing=spacing)
    assert max(width, height) < SIDE, "it does not fit"
    pen.text(((SIDE - width) / 2, (SIDE - height) / 2), text, ink, font, spacing=spacing)
    return image


def near(value, step, spell=str):
    """The value, then three neighbours. It is as likely to be an outer one as an inner one."""
    first = draw.randint(-3, 0)
    return [spell(value + step * n) for n in sorted(range(first, first + 4), key=abs)]


def among(answer, options):
    return [answer, *draw.sample([option for option in options if option != answer], 3)]


def money(cents):
    return f"{cents / 100:.2f}"


# Each level yields an image, a question, and four options of which the first is right.


def objects():
    yield (
        shapes(("triangle", "blue", 256, 290, 210)),
        "What is the shape?",
        among("triangle", SHAPES),
    )
    yield (
        shapes(("square", "green", 256, 256, 200)),
        "What colour is the square?",
        among("green", COLOURS),
    )
    centres = [(120, 140), (380, 190), (230, 390)]
    circles = shapes(*(("circle", "red", x, y, 70) for x, y in centres))
    yield circles, "How many circles are there?", near(len(centres), 1)
    pair = shapes(("circle", "yellow", 130, 256, 100), ("square", "blue", 380, 256, 130))
    yield pair, "What colour is the circle?", among("yellow", COLOURS)


def text():
    yield (
        page(["CLOSED"], 100, "#b01818", "white"),
        "What does the sign say?",
        ["CLOSED", "CLOSET", "OPEN", "CHOSEN"],
    )
    gate = draw.randint(21, 79)
    yield page(["Boarding", f"Gate {gate}"], 72, "#102040", "yellow"), "Which gate?", near(gate, 1)
    note = page(["Dentist moved", "from Monday", "to Thursday"], 48, "#fff6a8")
    yield note, "When is the dentist now?", ["Thursday", "Monday", "Tuesday", "Friday"]
    room, extension = draw.sample(range(210, 890), 2)
    door = page(["Print shop", f"Room {room}", f"Phone {extension}"], 48)
    yield door, "Which room is it in?", [*near(room, 10)[:3], str(extension)]


def receipt():
    def printed(*foot):
        bought = [(g, draw.randint(1, 4), 5 * draw.randint(20, 99)) for g in draw.sample(GOODS, 3)]
        rows = [f"{good:<8}{count} x {money(each)}" for good, count, each in bought]
        return page(["CORNER SHOP", "-" * 16, *rows, "-" * 16, *foot], 34), bought

    def total(bought):
        return sum(count * each for _, count, each in bought)

    image, bought = printed("TOTAL")
    yield image, "What is the missing total?", near(total(bought), 55, money)
    image, bought = printed("CASH       50.00")
    yield image, "How much change is due?", near(5000 - total(bought), 55, money)
    image, bought = printed("COUPON     -1.50")
    yield image, "What is to pay after the coupon?", near(total(bought) - 150, 50, money)
    image, bought = printed("THANK YOU")
    question = "What do the first two lines of goods cost together?"
    yield image, question, near(total(bought[:2]), 45, money)


def tables():
    def printed():
        cells = iter(draw.sample(range(100, 1000), len(DEPOTS) * len(MONTHS)))
        table = {depot: {month: next(cells) for month in MONTHS} for depot in DEPOTS}
        rows = [("Depot", MONTHS), *((depot, row.values()) for depot, row in table.items())]
        lines = [" | ".join([f"{name:<6}", *map(str, row)]) for name, row in rows]
        return page(["Parcels sent", "", lines[0], "-" * len(lines[0]), *lines[1:]], 21), table

    image, table = printed()
    row = [str(count) for count in table["Lyon"].values()]
    yield image, "How many parcels did Lyon send in Mar?", among(str(table["Lyon"]["Mar"]), row)
    image, table = printed()
    most = max(DEPOTS, key=lambda depot: table[depot]["Apr"])
    yield image, "Which depot sent the most in Apr?", among(most, DEPOTS)
    image, table = printed()
    least = min(MONTHS, key=table["Cork"].get)
    yield image, "In which month did Cork send the fewest?", among(least, MONTHS)
    image, table = printed()
    both = table["Graz"]["Feb"] + table["Tartu"]["Feb"]
    yield image, "How many did Graz and Tartu send in Feb together?", near(both, 30)


def code():
    for asked in (7, 2, 9, 4):
        lines = []
        for number in range(1, 11):
            limit, factor, offset = draw.randint(3, 9), draw.randint(2, 9), draw.randint(11, 99)
            lines += [
                f"def step_{number}(x):",
                f"    if x > {limit}: return x * {factor} + {offset}",
                f"    return sum(range(x)) + {offset * factor}",
            ]
        functions = {}
        exec("\n".join(lines), functions)
        image = page([f"{n:>2}  {line}" for n, line in enumerate(lines, 1)], 13, "#1e1e28", "white")
        answer = functions[f"step_{asked}"](6)
        yield image, f"What does step_{asked}(6) return?", near(answer, 6)


def save(image, name):
    image.quantize(32).save(FOLDER / name, optimize=True)


def main():
    FOLDER.mkdir(exist_ok=True)
    rows = []
    for number, level in enumerate((objects, text, receipt, tables, code), 1):
        # Within a level, the answer stands once in each place.
        for place, (image, question, options) in zip(
            draw.sample(range(4), 4), level(), strict=True
        ):
            id = f"{level.__name__}-{len(rows) % 4 + 1}"
            answer, others = options[0], draw.sample(options[1:], 3)
            save(image, f"{id}.png")
            rows.append(
                {
                    "id": id,
                    "type": "choice",
                    "category": f"{number}_{level.__name__}",
                    "image": f"{id}.png",
                    "state": "See the image.",
                    "question": question,
                    "options": [*others[:place], answer, *others[place:]],
                    "answer": answer,
                }
            )
    (FOLDER / "ladder.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    for colour in ("red", "blue"):  # these show whether a model sees at all
        save(Image.new("RGB", (SIDE, SIDE), COLOURS[colour]), f"{colour}.png")


if __name__ == "__main__":
    main()
