from tests.playing import Sheet, flags, pen, story, turns


def test_a_whole_game_of_three_colours(referee, tmp_path):
    sheet = Sheet(tmp_path, seed=1)
    red = [sheet.tank(pen("red"), x, 30) for x in (80, 130)]
    blue = [sheet.tank(pen("blue"), x, 265) for x in (80, 130)]
    green = [sheet.tank(pen("green"), 32, y) for y in (125, 170)]
    sheet.snap()
    blue[0] = sheet.walk(blue[0], (0, -1))
    for shooter, target in [(blue[0], green[1]), (green[0], red[0]), (red[1], green[0]), (blue[1], None)]:
        sheet.destroy(shooter, target) if target else sheet.flick(shooter, (180, 170))
        sheet.snap()
        if target:
            sheet.scribble(target)
    sheet.destroy(red[1], blue[0])  # Green is out, so Red follows Blue
    sheet.snap()
    sheet.destroy(blue[1], red[1])
    sheet.snap()
    ran = referee("score", tmp_path, "--json")
    status, record = ran.code, ran.record
    assert (status, sorted(side["id"] for side in record["sides"])) == (0, ["blue", "green", "red"])
    assert story(record) == [
        ("blue", [("G2", "destroyed")]),
        ("green", [("Red2", "destroyed")]),
        ("red", [("G1", "destroyed")]),
        ("blue", []),
        ("red", [("B2", "destroyed")]),
        ("blue", [("Red1", "destroyed")]),
    ]
    assert (flags(record), record["outcome"]["winner"]) == ([], "blue")


def test_a_draw_by_mutual_disablement(referee, tmp_path):
    sheet, felt = Sheet(tmp_path, seed=2, device="webcam"), pen("black", 0.9)
    top, bottom = sheet.tank(felt, 105, 50), sheet.tank(felt, 105, 245, "spiral")
    sheet.rock(felt, 105, 148, radii_mm=(7, 17))
    sheet.snap()
    sheet.graze(top, bottom, sag_mm=8)
    sheet.snap()
    sheet.graze(bottom, top, sag_mm=8)
    sheet.snap()
    record = referee("score", tmp_path, "--json").record
    assert story(record) == [("open", [("F1", "disabled")]), ("filled", [("O1", "disabled")])]
    assert (record["outcome"]["winner"], record["outcome"]["reason"]) == (None, "stalemate")


def test_one_person_plays_both_sides_with_one_pen_and_open_circles(referee, tmp_path):
    sheet = Sheet(tmp_path, seed=3)
    top, bottom = ([sheet.tank(pen("blue"), x, y) for x in (60, 150)] for y in (35, 260))
    sheet.snap()
    sheet.destroy(sheet.walk(top[0], (0, 1)), bottom[0])
    sheet.snap()
    sheet.destroy(bottom[1], top[1])
    sheet.snap()
    record = referee("score", tmp_path, "--json").record
    first, second = turns(record)
    assert (first["side"], second["side"]) == ("left", "right")  # as the camera sees the ends
    assert ([turn["shot"]["verdict"] for turn in (first, second)], flags(record)) == (["destroyed"] * 2, [])
    lost = [tank["side"] for tank in record["photos"][-1]["tanks"] if tank["state"] == "destroyed"]
    assert (sorted(lost), len(first["moves"][0]["dashes_mm"])) == (["left", "right"], 3)


def test_a_game_by_house_rules_from_a_file_and_a_flag(referee, tmp_path):
    (photos := tmp_path / "game").mkdir()
    sheet, felt = Sheet(photos, seed=4, device="webcam"), pen("black", 0.9)
    top, bottom = sheet.tank(felt, 70, 40), sheet.tank(felt, 140, 255, "spiral")
    sheet.rock(felt, 165, 90, radii_mm=(14, 10))
    sheet.rock(felt, 45, 200, radii_mm=(10, 14))
    sheet.snap()
    sheet.flick(top, (90, 115))
    sheet.graze(sheet.tank(felt, 91, 118), bottom)
    sheet.snap()
    (rules := tmp_path / "house.toml").write_text('move_by_flick = true\nmax_dash = "1/4in"\n')
    record = referee("score", photos, "--json", "--rules", rules, "--any-touch-destroys").record
    assert (story(record), flags(record)) == ([("open", [("F1", "destroyed")])], [])
    assert 68 < turns(record)[0]["moves"][0]["dashes_mm"][0] < 80
    kept = record["house_rules"]
    assert (kept["move_by_flick"], kept["any_touch_destroys"], kept["max_dash_mm"]) == (True, True, 6.35)
    assert record["outcome"]["winner"] == "open"
