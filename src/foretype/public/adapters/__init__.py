"""Other products' request shapes, so that their clients can ask Foretype.

An adapter only translates. It reads a request into `Question`s, which go through the same pipeline as any keystroke,
and writes their results in the shape that its client expects.
"""
