"""Models x86-64 instructions on symbolic bits. An instruction without a model ends the proof."""
