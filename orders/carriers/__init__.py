"""Where parcels are: scans from EasyPost or from the shop, and carriers' tracking pages."""
