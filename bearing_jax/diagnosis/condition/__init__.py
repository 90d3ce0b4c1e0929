"""A machine's condition beyond its bearings: levels, findings and a priority.

`measure` reduces one sensor's samples to a few `Readings`. Everything else works from those alone,
so a trend can keep them and judge them again without the samples.
"""
