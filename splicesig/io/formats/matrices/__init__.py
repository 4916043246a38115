"""Reading and writing a file as a grid of numbers, before it is known which side holds the samples."""
