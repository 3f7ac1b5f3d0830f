interface Props {
  offers: string[];
  chosen: number | null;
  onChoose: (offer: number | null) => void;
}

/** At most one standing permission goes with an approval, and none unless it is ticked. */
export function Offers({ offers, chosen, onChoose }: Props) {
  return (
    offers.length > 0 && (
      <fieldset className="offers">
        <legend>Also allow</legend>
        {offers.map((offer, index) => (
          <label key={offer}>
            <input
              type="checkbox"
              checked={chosen === index}
              onChange={(event) => onChoose(event.target.checked ? index : null)}
            />
            {offer}
          </label>
        ))}
      </fieldset>
    )
  );
}
