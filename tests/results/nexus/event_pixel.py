"""Print the intensity and variance in pixel 7 of a file's event list `hits`, as a user of scipp gets them."""

import sys

import scipp as sc
import scippnexus as snx

events = snx.load(sys.argv[1], root="entry/hits")
pixel = events.group("id").bins.sum()["id", sc.scalar(7, unit="1")]
print(pixel.value, pixel.variance)
