"""What the sources share: downloading, choosing, cutting and drawing items."""
