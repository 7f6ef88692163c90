// Small structs that an optimiser turns into integers of 24, 40 and 48 bits.
//! global 16
//! buffer uchar data[224] = i
//! expect data = i % 14 < 3 ? i + 2 - 2 * (i % 14) : i % 14 == 7 ? i + 1 : i % 14 >= 8 ? i - 8 - (i % 14 > 10) * 3 : i
typedef struct { uchar r, g, b; } Rgb;
typedef struct { uchar bytes[5]; } Five;
typedef struct { Rgb colour; Five five; Rgb twice[2]; } Item;
kernel void k(global Item *data) {
    Item item = data[get_global_id(0)];
    item.twice[0] = item.twice[1] = item.colour;
    item.colour = (Rgb){item.colour.b, item.colour.g, item.colour.r};
    item.five.bytes[4]++;
    data[get_global_id(0)] = item;
}
