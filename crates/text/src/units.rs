//! Units of measure, by the names that people type after a number.

/// One unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unit {
    /// The token that stands for all its names.
    pub name: &'static str,
    /// For a metric length, volume, weight or size of data, how many it is of the smallest unit of its kind.
    pub in_base: Option<(f64, &'static str)>,
}

/// The unit that this folded word names.
pub(crate) fn unit(word: &str) -> Option<Unit> {
    let singular = word.strip_suffix('s').filter(|singular| singular.len() > 1).unwrap_or(word);
    let (name, in_base) = match singular {
        "mm" | "millimeter" | "millimetre" | "milimetro" | "мм" => ("mm", Some((1.0, "mm"))),
        "cm" | "centimeter" | "centimetre" | "centimetro" | "zentimeter" | "см" | "سم" => {
            ("cm", Some((10.0, "mm")))
        }
        "m" | "meter" | "metre" | "metro" | "metri" | "mtr" | "м" | "метр" | "метра" | "متر" => {
            ("m", Some((1e3, "mm")))
        }
        "in" | "inch" | "inche" | "zoll" | "pouce" | "pulgada" | "pollici" | "polegada" | "inc" | "дюйм" | "дюйма"
        | "дюймов" | "بوصه" | "인치" => ("inch", None),
        "ft" | "foot" | "feet" => ("ft", None),
        "yd" | "yard" => ("yard", None),
        "ml" | "milliliter" | "millilitre" | "мл" | "مل" => ("ml", Some((1.0, "ml"))),
        "cl" => ("cl", Some((10.0, "ml"))),
        "l" | "lt" | "ltr" | "liter" | "litre" | "litro" | "litri" | "л" | "литр" | "литра" | "литров" | "لتر"
        | "리터" => ("l", Some((1e3, "ml"))),
        "gal" | "gallon" => ("gallon", None),
        "qt" | "quart" => ("quart", None),
        "mg" | "milligram" | "мг" => ("mg", Some((1.0, "mg"))),
        "g" | "gr" | "gram" | "gramm" | "gramme" | "gramo" | "г" | "гр" => ("g", Some((1e3, "mg"))),
        "kg" | "kilo" | "kilogram" | "kilogramm" | "кг" | "كيلو" => ("kg", Some((1e6, "mg"))),
        "oz" | "ounce" => ("oz", None),
        "lb" | "pound" => ("lb", None),
        "v" | "volt" => ("volt", None),
        "w" | "watt" | "вт" => ("watt", None),
        "kw" | "kilowatt" | "квт" => ("kw", None),
        "amp" | "ampere" => ("amp", None),
        "gb" | "gig" | "gigabyte" | "гб" => ("gb", Some((1.0, "gb"))),
        "tb" | "terabyte" | "тб" => ("tb", Some((1e3, "gb"))),
        _ => return None,
    };
    Some(Unit { name, in_base })
}
