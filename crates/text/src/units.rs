//! Units of measure, by the names that people type after a number.

/// One unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unit {
    /// The token that stands for all its names.
    pub name: &'static str,
    /// The smallest unit of its kind, and how many of that it is.
    pub base: &'static str,
    pub factor: f64,
}

/// The unit that this folded word names.
pub(crate) fn unit(word: &str) -> Option<Unit> {
    let singular = word.strip_suffix('s').filter(|singular| singular.len() > 1).unwrap_or(word);
    let (name, base, factor) = match singular {
        "mm" | "millimeter" | "millimetre" | "milimetro" | "мм" => ("mm", "mm", 1.0),
        "cm" | "centimeter" | "centimetre" | "centimetro" | "zentimeter" | "см" | "سم" => ("cm", "mm", 10.0),
        "m" | "meter" | "metre" | "metro" | "metri" | "mtr" | "м" | "метр" | "метра" | "متر" => {
            ("m", "mm", 1e3)
        }
        "in" | "inch" | "inche" | "zoll" | "pouce" | "pulgada" | "pollici" | "polegada" | "inc" | "дюйм" | "дюйма"
        | "дюймов" | "بوصه" | "인치" => ("inch", "inch", 1.0),
        "ft" | "foot" | "feet" => ("ft", "inch", 12.0),
        "yd" | "yard" => ("yard", "inch", 36.0),
        "ml" | "milliliter" | "millilitre" | "мл" | "مل" => ("ml", "ml", 1.0),
        "cl" => ("cl", "ml", 10.0),
        "l" | "lt" | "ltr" | "liter" | "litre" | "litro" | "litri" | "л" | "литр" | "литра" | "литров" | "لتر"
        | "리터" => ("l", "ml", 1e3),
        "gal" | "gallon" => ("gallon", "gallon", 1.0),
        "qt" | "quart" => ("quart", "quart", 1.0),
        "mg" | "milligram" | "мг" => ("mg", "mg", 1.0),
        "g" | "gr" | "gram" | "gramm" | "gramme" | "gramo" | "г" | "гр" => ("g", "mg", 1e3),
        "kg" | "kilo" | "kilogram" | "kilogramm" | "кг" | "كيلو" => ("kg", "mg", 1e6),
        "oz" | "ounce" => ("oz", "oz", 1.0),
        "lb" | "pound" => ("lb", "oz", 16.0),
        "v" | "volt" => ("volt", "volt", 1.0),
        "w" | "watt" | "вт" => ("watt", "watt", 1.0),
        "kw" | "kilowatt" | "квт" => ("kw", "watt", 1e3),
        "amp" | "ampere" => ("amp", "amp", 1.0),
        "gb" | "gig" | "gigabyte" | "гб" => ("gb", "gb", 1.0),
        "tb" | "terabyte" | "тб" => ("tb", "gb", 1e3),
        _ => return None,
    };
    Some(Unit { name, base, factor })
}
