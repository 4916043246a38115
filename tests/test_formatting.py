from splicesig.formatting import interval


    assert interval(1.0, 1.0, 1.0) == "1.00 (1.00 to 1.00)"
