"""Words that say what a number is, in the major European and East Asian languages.

`_` joins a pair of words. A word in capitals counts only in capitals; the others in any case.
"""

PHONE = """
phone phones phoned telephone telephones tel tele ph phn fax facsimile telefax mobile mob cell
cellphone cellular landline hotline helpline whatsapp whats_app sms msisdn voicemail pager callback
toll_free phonenumber phoneno telno telefon fon telefonisch handy mobil mobilfunk mobiltelefon
festnetz ruf durchwahl téléphone tél télécopie télécopieur téléphonique portable teléfono teléfonos
telefono telefónico tfno tlf telf tfn móvil movil celular cel cellulare telefonico telefone
telemóvel fone telefoon mobiel mobiele gsm telefonu komórkowy puhelin puh телефон телефона телефону
тел моб факс τηλέφωνο τηλ هاتف الهاتف جوال טלפון फोन 电话 電話 手机 手機 携帯 传真 傳真 전화 휴대폰
연락처
"""
CALL = """
call calls called calling dial dialed dialled dialing ring ringing reach be_reached reachable
contact contacts contacted contacting text_me text_us text_to texted texting message_me message_us
available_on anrufen anruf rufen ruft erreichen erreichbar kontakt kontaktieren appeler appelez
appelle joindre joignable contacter contactez llamar llame llama llamando llámame llámenos contacto
contactar contacte comunicarse comuníquese chiamare chiama chiamami chiamando contattare contattarci
contatto ligue ligar contato bel bellen bereiken bereikbaar ringa kontakta zadzwoń звоните позвоните
свяжитесь 拨打 致电 联系 連絡 問い合わせ
"""
# These name a phone only when they stand right beside it: "Office: ...", "... (home)".
LINE = "home work office desk direct daytime evening emergency support service line T M F P"
CARD = """
credit_card debit_card payment_card bank_card card_number card_no card_num creditcard cardnumber ccn
cc_number cc_num PAN mastercard amex american_express visa_card maestro jcb unionpay diners
kreditkarte kreditkarten karten carte_bancaire de_crédit de_crédito di_credito kreditkort
kreditkorts 信用卡 卡号 カード 카드
"""
ANY_CARD = """
card cards cc visa discover charge charged karte carte tarjeta carta cartão kaart kort karta карта
карты
"""
SSN = """
ssn ssns ss social_security socialsecurity social_insurance national_insurance SIN sin_number NINO
sozialversicherungs sécurité_sociale seguro_social seguridad_social previdenza_sociale bsn
burgerservice sofi person_nummer
"""
# Identifiers that, in the United States, are often the social security number itself.
TAXPAYER = """
tax tin itin taxpayer identification identity tax_id taxpayer_id national_id government_id
personal_id
"""
ACCOUNT = """
account acct acc iban bban routing aba sort_code swift konto compte cuenta conto conta rekening счет
счёт 账号 口座 계좌
"""
ADDRESS = "ip ips ipv addr address host server dns gateway"
VERSION = """
version versions ver v rv § release build firmware driver kernel revision rev upgrade upgraded
installed section sections sec chapter clause paragraph article oid versión versione versie
abschnitt kapitel
"""
REFERENCE = """
id ids identifier uuid order invoice inv receipt ref reference confirmation booking reservation
tracking shipment ticket case claim policy contract transaction txn loan serial sn sku part item
model product catalog batch lot code pin otp isbn issn ean upc gtin doi imei iccid VIN license
licence passport permit certificate registration mrn record npi nhs medicare ein vat zip postcode
postal date dob born timestamp ts amount total balance price sum phone_bill purchase barcode badge
accession meter customer_number customer_no client_number member_number employee_number
patient_number group_number de_client de_cliente pratica protocolo prescription rx encounter
container lading parcel docket agreement authorization authorisation cusip isin rechnung rechnungs
bestell bestellung auftrags kunden vertrags steuer artikel referenz datum betrag facture commande
référence dossier contrat siret siren montant factura pedido referencia póliza contrato fecha
importe fattura ordine riferimento polizza codice factuur klant polis
faktura заказ 单号 编号 会員 订单 注文
"""

NUMBER = """
number numbers no nr num nbr n # nummer numéro número numero numer nº номер 号码 番号 번호
"""
# Words that may stand between a label and its value and leave the two as close as a colon does.
LINKS = "is was are s ist lautet est es è é är er de du di del do"
# Words that cost little distance: "call me at", "erreichen Sie uns unter".
FILLERS = """
at on to via by or and the this that it me us him her them my our your his their a i we you please
following new back directly sie uns mich unter der die oder nous moi au le ou nos al el o ci il ons
mij op of oss mig på para pelo
"""
