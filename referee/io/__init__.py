"""Files, zips, PDFs and video in; game folders, profiles and the cache out."""
