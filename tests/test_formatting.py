from splicesig.formatting import interval


def test_a_narrow_interval_gets_the_digits_that_tell_its_ends_apart():
    assert interval(1.0002, 1.0001, 1.0003) == "1.0002 (1.0001 to 1.0003)"
    assert interval(1.0, 1.0, 1.0) == "1.00 (1.00 to 1.00)"
