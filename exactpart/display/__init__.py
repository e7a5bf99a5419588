"""Values, tables, trees and plots, in each format."""
