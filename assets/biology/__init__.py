"""The assets that ask what the splicing and the signatures mean. None of them shapes a signature."""
