"""What the splicing events of a signature do to the transcript and the protein."""

POSITION = 80
