"""Values, tables, trees and plots, in each format. This layer is handed plain data."""
